"""From a Site to verdicts: words, dictionaries, SVM, training, evaluation."""
