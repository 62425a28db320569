"""Charts, drawn by matplotlib, and the fonts and colours that they share with the page."""
