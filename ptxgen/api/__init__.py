"""The functions of an instruction, in no language: their names, typed parameters, and the forms behind them."""
