"""The expression language of conditions, effects and costs: parsing, types and evaluation."""
