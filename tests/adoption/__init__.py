"""What a kernel library needs in order to move onto ptxgen."""
