"""From PTX text to the forms that it spells."""
