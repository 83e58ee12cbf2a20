"""Paper B's experiment: transfer of Q-values by sparse coding, against Q-learning."""

lazy from rlsupport.experiments.transfer.claims import CLAIMS, measure_claim, measure_controls
lazy from rlsupport.experiments.transfer.dictionaries import create_targets, solve_sources
lazy from rlsupport.experiments.transfer.evidence import collect_evidence
lazy from rlsupport.experiments.transfer.figures import FIGURES
lazy from rlsupport.experiments.transfer.harm import compute_auc, find_harmed_cells, score_misfit
lazy from rlsupport.experiments.transfer.runs import run_transfer_experiment
lazy from rlsupport.experiments.transfer.survey import SURVEY, count_outcomes

__all__ = [
    "CLAIMS",
    "FIGURES",
    "SURVEY",
    "collect_evidence",
    "compute_auc",
    "count_outcomes",
    "create_targets",
    "find_harmed_cells",
    "measure_claim",
    "measure_controls",
    "run_transfer_experiment",
    "score_misfit",
    "solve_sources",
]
