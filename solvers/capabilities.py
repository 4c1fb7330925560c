"""The public names of the optional capabilities, which `core/capabilities.py` defines."""

from .core.capabilities import (
    BatchObjective,
    Ensemble,
    ExplanationSection,
    Generative,
    HasDecisionFunction,
    HasDiagnosis,
    HasExplanation,
    HasImportances,
    HasMargin,
    HasObjective,
    HasSampleWeights,
    HasSplitCandidates,
    HasSummary,
    HasSupportVectors,
    HasTree,
    HasUnscaledWeights,
    HasWarnings,
    Incremental,
    Linear,
    Member,
    Node,
    Objective,
    Split,
    Storable,
    Support,
    Weights,
)

__all__ = [
    "BatchObjective",
    "Cautioning",
    "Diagnosing",
    "Ensemble",
    "ExactInOwnUnits",
    "Explaining",
    "ExplanationSection",
    "Generative",
    "HasDecisionFunction",
    "HasDiagnosis",
    "HasExplanation",
    "HasImportances",
    "HasMargin",
    "HasObjective",
    "HasSampleWeights",
    "HasSplitCandidates",
    "HasSummary",
    "HasSupportVectors",
    "HasTree",
    "HasUnscaledWeights",
    "HasWarnings",
    "Incremental",
    "Landscape",
    "Linear",
    "Mappable",
    "Margined",
    "Member",
    "Node",
    "Objective",
    "Passage",
    "RanksFeatures",
    "Reweighting",
    "Split",
    "Storable",
    "Summarised",
    "Support",
    "Supported",
    "TreeShaped",
    "WeighsSplits",
    "Weights",
]

# The names of the first release.
Passage = ExplanationSection
Supported = HasSupportVectors
Margined = HasMargin
TreeShaped = HasTree
Summarised = HasSummary
Landscape = HasObjective
Mappable = BatchObjective
WeighsSplits = HasSplitCandidates
Explaining = HasExplanation
Diagnosing = HasDiagnosis
Cautioning = HasWarnings
Reweighting = HasSampleWeights
ExactInOwnUnits = HasUnscaledWeights
RanksFeatures = HasImportances
