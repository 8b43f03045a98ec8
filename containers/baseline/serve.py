"""Serve a checkpoint as an entry: python serve.py CHECKPOINT"""

import sys

import ionoscore
import ionoscore_baselines

forecaster = ionoscore_baselines.load_forecaster(sys.argv[1])
ionoscore.serve(
    forecaster,
    model=forecaster.header.config.model.title,
    trained_on=forecaster.header.trained_on,
    tuned_on=forecaster.header.tuned_on,
    parameters=forecaster.model.parameter_count,
)
