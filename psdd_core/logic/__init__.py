"""Formulas and their BDDs. Nothing else imports dd."""
