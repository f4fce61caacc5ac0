"""Training and scoring. Only these modules import libsvm, NLTK, scikit-learn and gensim; a night needs none of them."""
