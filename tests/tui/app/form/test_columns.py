from support.pilot import run_app


async def test_a_job_goes_from_the_form_to_a_file_of_predictions(tmp_path):
    rows = (
        f"{r},{1 + r % 7},{1 + r % 4},{r * r % 11},{20.5 + r % 7 / (1 + r % 4)}" for r in range(40)
    )
    (tmp_path / "homes.csv").write_text("\n".join(["ref,rooms,people,noise,price", *rows]))
    (tmp_path / "new.csv").write_text("ref,rooms,people,price\nA7,6,2,23.5\n")

    async with run_app({"data.file": "homes.csv"}, size=(160, 30)) as user:

        async def tick(key, position):
            await user.go_to(key)
            await user.press("enter", *["down"] * position, "space", "enter")
            await user.wait_for_frame()

        await tick("data.id", 0)
        await tick("data.exclude", 3)
        await user.edit("data.derive", "each = rooms / peple")
        await user.wait_for("Did you mean 'people'")
        await user.type("", *["backspace"] * 3, *"ople", "enter")
        await user.edit("data.target_transform", "log")
        await user.edit("data.test_file", "new.csv")
        await user.finish_run()
        await user.type("epredictions", "enter", *"new.csv", "enter", *"new.csv", "enter")
        await user.wait_for("is a table being read")
        await user.type("", *["backspace"] * 7, *"out.csv", "enter")
        await user.wait_for("Wrote 1 prediction")
        keys = user.session.experiment.section("data")

        await tick("data.exclude", 4)
        await user.edit("data.derive", " ")
        await user.wait_for_frame()
        assert (user.setting("data.derive"), user.setting("data.exclude")) == (None, ["noise"])

    assert keys["derive"] == {"each": "rooms / people"}
    assert (keys["id"], keys["exclude"]) == (["ref"], ["noise"])
    heading, line = (tmp_path / "out.csv").read_text().split()
    assert (heading, line[:3]) == ("ref,price", "A7,")
    assert abs(float(line[3:]) - 23.5) < 1


async def test_chosen_columns_follow_new_names_and_a_reset_of_the_derived_ones(tmp_path):
    (tmp_path / "bare.csv").write_text("".join(f"{r % 7},{r % 4},{r % 5}.5\n" for r in range(30)))
    keys = {"data.target": "column_3", "data.exclude": ["column_2", "r"]}
    keys |= {"data.file": "bare.csv", "data.derive.r": "column_1 * 2"}
    async with run_app(keys, size=(160, 30)) as user:
        await user.go_to("data.derive")
        await user.press("backspace")
        await user.wait_for_frame()
        await user.edit("data.names", "a,b,c")
        await user.wait_for_frame()
        assert (user.setting("data.target"), user.setting("data.exclude")) == ("c", ["b"])


async def test_formulas_and_the_targets_keys_follow_new_names(tmp_path):
    rows = "".join(f"{1 + r % 7},{1 + r % 4},{1 + r % 5}.5\n" for r in range(30))
    (tmp_path / "t.csv").write_text(f"a,b,y\n{rows}")
    keys = {"data.file": "t.csv", "data.target": "y", "data.target_transform": "log"}
    keys |= {"data.derive.a": "sqrt(a)", "data.derive.r": "a / b"}
    async with run_app(keys, size=(160, 30)) as user:
        await user.edit("data.names", "b,price")
        await user.wait_for("data.names has 2 names")
        await user.edit("data.names", "b,floor area,price")
        await user.wait_for_frame()
        assert user.setting("data.derive") == {"b": "sqrt(b)", "r": "b / `floor area`"}
        assert user.session.loaded.target.name == "price"
        assert user.session.loaded.target.fit_log
