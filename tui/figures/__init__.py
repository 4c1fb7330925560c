"""Panes as figures for slides, drawn by matplotlib from the charts' own descriptions."""
