"""Questions about specs: what changed for callers (`diff`), and which wrapper stands for some PTX (`find`)."""
