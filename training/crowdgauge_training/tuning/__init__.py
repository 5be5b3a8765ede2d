"""Teaching a model one camera, from a few labelled frames."""
