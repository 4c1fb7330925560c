"""Everything a person sees: the command line, the report, the plots and the app."""
