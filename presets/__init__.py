"""What to run: experiments, their data, results and exports, and the presets and lessons.

`files` reads a preset into an `experiment`, `preparation` loads its `data` and starts the run, and
`result` describes the finished run. `export`, `studies` and `lessons` build on those, and
`catalogue` lists every name.
"""
