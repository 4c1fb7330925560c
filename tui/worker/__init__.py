"""The process that loads, trains and draws, so that nothing it does can freeze the app."""
