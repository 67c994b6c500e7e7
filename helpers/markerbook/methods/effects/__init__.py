"""Odds and hazard ratios with their tests, and the check of proportional hazards."""
