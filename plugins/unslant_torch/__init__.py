"""What the PyTorch adapters share. It is private to unslant's own plugins.

An adapter supplies a featuriser (`Pair` -> named arrays) and a network (named tensors -> logits).

    without torch:  options, pieces, layout, marking, features, facts, folder, batching, cache, model,
                    outline, exporting
    with torch:     pretrained, encoder, weights, runner, optimiser, resuming, training
"""
