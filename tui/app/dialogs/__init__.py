"""Windows over the main screen. Each closes on escape, and shows a refusal without closing."""
