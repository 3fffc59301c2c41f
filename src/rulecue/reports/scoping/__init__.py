"""Proposes `paths` for Trellis specs, from the names of a project's files and the text of its specs.

A *layer* is a folder of specs, such as `.trellis/spec/backend/`. A *part* is the source in one language under one
root. `placing` finds the parts of each layer, `proposals` decides what each spec governs there, and `covering` turns
those files into patterns.
"""
