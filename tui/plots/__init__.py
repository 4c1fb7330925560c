"""Drawing in a terminal's cells: charts, styled text and the colours that they share."""
