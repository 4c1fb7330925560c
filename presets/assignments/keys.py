"""The keys of the [assignment] section."""

from fitscope.solvers.common.parameters import Parameter

ASSIGNMENT = (
    Parameter("task", "text", "", "What the student is to achieve."),
    Parameter("free", "texts", (), "The sections and keys that the student may change."),
    Parameter("expect", "texts", (), "The checks that a submission must pass, as for --expect."),
    Parameter(
        "seconds",
        "float",
        30.0,
        "The processor time that a submission may take, apart from compiling.",
        positive=True,
        high=86_400,
    ),
    Parameter(
        "memory", "int", 2000, "The memory that a submission may take, in MB.", low=500, high=10**7
    ),
    Parameter(
        "student_seed",
        "int",
        "any",
        "The seed of the students' copy. A submission that states another fails.",
        low=0,
        words=("any",),
    ),
    Parameter(
        "handout",
        "table",
        {},
        "Written into a submission: the handout's sections whose fixed keys it has dropped.",
    ),
)
