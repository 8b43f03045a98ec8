"""The forecasts that every model is measured against."""
