"""The suite's ratios, their geometric means and worst cases, and the targets for those."""

from dataclasses import dataclass
from statistics import geometric_mean

from workload import FITSCOPE, SKLEARN, Quality


@dataclass
class Outcome:
    name: str
    seconds: dict[str, float]
    predict_seconds: dict[str, float]
    quality: dict[str, Quality]

    @property
    def peers(self) -> list[str]:
        return [library for library in self.seconds if library != FITSCOPE]

    @property
    def fastest(self) -> str:
        return min(self.peers, key=self.seconds.__getitem__)

    def is_worse(self, library: str) -> bool:
        theirs = self.quality[library]
        return bool(self.quality[FITSCOPE].value > theirs.value + theirs.slack)

    def ratio(self, library: str | None = None) -> float:
        """A peer's time over fitscope's, by default the fastest's. A worse model is a loss:
        however much faster it is, its ratio is under 1."""
        library = library or self.fastest
        ratio = self.seconds[library] / self.seconds[FITSCOPE]
        return min(ratio, 1 / ratio) if self.is_worse(library) else ratio

    @property
    def predict_ratio(self) -> float:
        times = self.predict_seconds
        return min(times[library] for library in self.peers) / times[FITSCOPE]

    def verdict(self) -> str:
        named = dict.fromkeys(self.peers and [self.fastest, SKLEARN])
        ratios = [
            f"{self.ratio(library):.2f}× {library}{' LOSS, a worse model' * self.is_worse(library)}"
            for library in named
            if library in self.peers
        ]
        return ", ".join(ratios) or "no peer is installed"


def summarise(outcomes: list[Outcome], skipped: list[str]) -> None:
    raced = [each for each in outcomes if each.peers]
    fastest = {each.name: each.ratio() for each in raced}
    real = {name: ratio for name, ratio in fastest.items() if not name.endswith("/synthetic")}
    sklearn = {each.name: each.ratio(SKLEARN) for each in raced if SKLEARN in each.peers}
    trees = {name: sklearn[name] for name in sklearn if name.startswith(("tree/", "forest/"))}
    predicting = {each.name: each.predict_ratio for each in raced if each.predict_seconds}
    print(f"\n{len(raced)} workloads. Skipped: {', '.join(skipped) or 'none'}.")
    report("Against the fastest peer", fastest, mean_target=2.5, worst_target=0.8)
    report("The same without the synthetic workloads", real)
    report("Against scikit-learn", sklearn, worst_target=1)
    report("Trees and forests against scikit-learn", trees, worst_target=2.5)
    report("Predicting, against the fastest peer", predicting, mean_target=1.5)


def report(title: str, ratios: dict[str, float], mean_target=0.0, worst_target=0.0) -> None:
    if ratios:
        worst = min(ratios, key=ratios.__getitem__)
        print(
            f"{title}: geometric mean {judged(geometric_mean(ratios.values()), mean_target)}; "
            f"worst {worst}, {judged(ratios[worst], worst_target)}"
        )


def judged(ratio: float, target: float) -> str:
    verdict = f" (target {target:g}× {'met' if ratio >= target else 'MISSED'})"
    return f"{ratio:.2f}×{verdict if target else ''}"
