"""Teaching a model one camera: collecting frames, labelling them, fine-tuning, and the verdict."""
