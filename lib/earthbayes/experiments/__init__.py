"""The course's named experiments, shared by lessons, tests and benchmarks.

`python -m earthbayes.experiments FOLDER` makes their stored data again.
"""
