"""Paper A's experiment: Profit Sharing without and with a learned temperature for each cell."""

lazy from rlsupport.experiments.temperature.claims import CLAIMS, measure_claim, measure_controls
lazy from rlsupport.experiments.temperature.figures import FIGURES
lazy from rlsupport.experiments.temperature.runs import create_learner, run_temperature_experiment
lazy from rlsupport.experiments.temperature.survey import SURVEY, rank_settings

__all__ = [
    "CLAIMS",
    "FIGURES",
    "SURVEY",
    "create_learner",
    "measure_claim",
    "measure_controls",
    "rank_settings",
    "run_temperature_experiment",
]
