"""Drawing in a terminal's cells: charts, pages of text and the colours that they share."""
