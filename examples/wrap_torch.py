"""Debias a plain torch module. Run it, or use it as python:wrap_torch:model."""

import torch

import unslant
from unslant.demo import corpus

# Stands in for the network that you already have: a bag of words, with 0 for padding and unknown words.
train = corpus("train")
labels = sorted({pair.label for pair in train})
vocabulary = {word: n for n, word in enumerate(sorted({word for pair in train for word in pair.tokens}), 1)}


def encode(pairs):
    # The leading 0 gives an input to a counterfactual that has no words.
    rows = [torch.tensor([0, *(vocabulary.get(word, 0) for word in pair.tokens)]) for pair in pairs]
    return torch.nn.utils.rnn.pad_sequence(rows, batch_first=True)


torch.manual_seed(0)
network = torch.nn.Sequential(
    torch.nn.EmbeddingBag(len(vocabulary) + 1, 16, mode="sum", padding_idx=0),
    torch.nn.Dropout(0.1),
    torch.nn.Linear(16, len(labels)),
)
torch.nn.init.normal_(network[0].weight, std=0.01)
optimiser = torch.optim.Adam(network.parameters(), lr=0.02)
words, gold = encode(train), torch.tensor([labels.index(pair.label) for pair in train])
for _ in range(30):
    optimiser.zero_grad()
    torch.nn.functional.cross_entropy(network(words), gold).backward()
    optimiser.step()


@torch.inference_mode()
def logits(pairs):
    return network.eval()(encode(pairs))  # eval() turns dropout off


model = unslant.wrap(logits, labels)

if __name__ == "__main__":
    print(unslant.audit(unslant.debias(model, corpus("dev")), corpus("test")))
