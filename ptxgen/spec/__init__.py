"""YAML specs as a frozen model of instructions, forms and gates. Knows no C++."""
