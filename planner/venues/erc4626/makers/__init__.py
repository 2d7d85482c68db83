"""The APIs of those who make vaults. They inform, and no bound of a plan rests on them."""
