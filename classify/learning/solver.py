"""Linear classifiers, each trained by a library or in closed form, and folded into weights."""

import ctypes

import numpy as np
from libsvm import svm
from scipy import sparse
from sklearn.svm import LinearSVC

from classify.arrays import Array

# A precomputed kernel trains several times faster, but takes 16 bytes for each pair of examples.
MAX_PRECOMPUTED = 8_000
_NODE = np.dtype([("index", np.int32), ("value", np.float64)], align=True)
_BATCH = 500
_NEAR_MARGIN = 1.15
_TOLERANCE = 0.05
_SHRINKAGE = 0.1
_TEMPERATURE = 5.0  # Words are not independent, so the discriminant's own log-odds are far too sure.


class Machine:
    """One SVM that libsvm trained on all rows of a matrix. `rarity` multiplies the cost of a positive row."""

    def __init__(self, matrix: sparse.csr_matrix, positive: Array, cost: float, rarity: float) -> None:
        precomputed = matrix.shape[0] <= MAX_PRECOMPUTED
        # libsvm's model points into the nodes, so they must live as long.
        self._nodes, starts = _kernel_nodes(matrix) if precomputed else _sparse_nodes(matrix)
        addresses = (self._nodes.ctypes.data + starts * _NODE.itemsize).astype(np.uintp)
        labels = np.where(positive, 1.0, -1.0)
        problem = svm.svm_problem.__new__(svm.svm_problem)  # Its constructor would copy the kernel value by value.
        problem.l = len(labels)
        problem.y = labels.ctypes.data_as(ctypes.POINTER(ctypes.c_double))
        problem.x = addresses.ctypes.data_as(ctypes.POINTER(ctypes.POINTER(svm.svm_node)))
        parameters = svm.svm_parameter(f"-q -s 0 -t {4 if precomputed else 0} -c {cost} -m 300 -w1 {rarity}")
        svm.libsvm.svm_set_print_string_function(parameters.print_func)
        self.model = model = svm.toPyModel(svm.libsvm.svm_train(problem, parameters))

        support, sign = np.ctypeslib.as_array(model.sv_indices, (model.l,)) - 1, model.label[0]
        # `matrix @ weights + bias` is libsvm's decision value for the positive class.
        self.weights: Array = sign * (matrix[support].T @ np.ctypeslib.as_array(model.sv_coef[0], (model.l,)))
        self.bias: float = -sign * model.rho[0]


class Solver:
    """Trains libsvm's machines on any rows of one matrix, with any labels."""

    def __init__(self, matrix: sparse.csr_matrix, cost: float) -> None:
        self.matrix, self._cost = matrix, cost

    def folded(self, rows: Array, positive: Array) -> tuple[Array, float]:
        """The weights and bias of the SVM on these rows.

        Rows beyond the margin do not affect an SVM, and libsvm's time grows with the square of the rows. So a rough
        fit by liblinear picks those near the margin, and any other that libsvm's answer leaves inside it is added.
        """
        if positive.all() or not positive.any():  # A rare class can be missing from a fold.
            return np.zeros(self.matrix.shape[1]), 1.0 if positive.any() else -1.0
        matrix, signs = self.matrix[rows], np.where(positive, 1, -1)
        rarity = float(np.sqrt((~positive).sum() / positive.sum()))
        rough = LinearSVC(C=self._cost, loss="hinge", class_weight={1: rarity}, tol=0.3, max_iter=10**5, random_state=0)
        margins = signs * rough.fit(matrix, signs).decision_function(matrix)
        near = margins < _NEAR_MARGIN
        for side in (positive, ~positive):  # libsvm needs a row of each.
            near[np.where(side, margins, np.inf).argmin()] = True
        while True:
            machine = Machine(matrix[near], positive[near], self._cost, rarity)
            margins = signs * (matrix @ machine.weights + machine.bias)
            if not (margins[~near] < 1 - _TOLERANCE).any():
                return machine.weights, machine.bias
            near |= margins < 1 + _TOLERANCE

    def one_against_rest(self, rows: Array, labels: Array, classes: list[str]) -> tuple[Array, Array]:
        weights, biases = zip(*(self.folded(rows, labels[rows] == name) for name in classes), strict=True)
        return np.array(weights).T, np.array(biases)


class ManyClassSolver:
    """The same job by liblinear, which is many times quicker with dozens of classes and thousands of examples."""

    def __init__(self, matrix: sparse.csr_matrix, cost: float) -> None:
        self.matrix, self._cost = matrix, cost

    def one_against_rest(self, rows: Array, labels: Array, classes: list[str]) -> tuple[Array, Array]:
        weights, bias = np.zeros((self.matrix.shape[1], len(classes))), np.full(len(classes), -1.0)
        if len(found := np.unique(labels[rows])) < 2:  # A rare class can be missing from a fold.
            bias[[classes.index(name) for name in found]] = 1.0
            return weights, bias
        machine = LinearSVC(C=self._cost, dual=True, tol=0.1, random_state=0).fit(self.matrix[rows], labels[rows])
        signs = np.array([-1.0, 1.0]) if len(found) == 2 else 1.0  # Of two classes, it gives the second's weights.
        columns = [classes.index(name) for name in machine.classes_]
        weights[:, columns], bias[columns] = machine.coef_.T * signs, machine.intercept_ * signs
        return weights, bias


class Discriminant:
    """Linear discriminant analysis, for few and dense features. There it scores as an SVM does, far sooner."""

    def __init__(self, matrix: sparse.csr_matrix) -> None:
        self.matrix = matrix.toarray()

    def one_against_rest(self, rows: Array, labels: Array, classes: list[str]) -> tuple[Array, Array]:
        matrix, overall = self.matrix[rows], self.matrix[rows].mean(axis=0)
        members = labels[rows] == np.array(classes)[:, None]
        # One imagined average example in each class keeps a rare or missing class near the middle.
        means = (members @ matrix + overall) / (members.sum(axis=1, keepdims=True) + 1)
        residuals = matrix - members.T @ means
        covariance = residuals.T @ residuals / len(matrix)
        covariance += (_SHRINKAGE * covariance.diagonal().mean() + 1e-6) * np.eye(len(covariance))
        weights = np.linalg.solve(covariance, (means - overall).T)
        return weights / _TEMPERATURE, -((means + overall).T * weights).sum(axis=0) / 2 / _TEMPERATURE


def _kernel_nodes(matrix: sparse.csr_matrix) -> tuple[Array, Array]:
    size = matrix.shape[0]
    nodes = np.zeros((size, size + 2), _NODE)
    nodes["index"] = [*range(size + 1), -1]
    nodes["value"][:, 0] = np.arange(1, size + 1)
    is_dense = matrix.getnnz(axis=0) > size / 20
    dense, rest = matrix[:, is_dense].toarray(), matrix[:, ~is_dense]
    transposed = rest.T.tocsr()
    for start in range(0, size, _BATCH):
        rows = slice(start, start + _BATCH)
        nodes["value"][rows, 1:-1] = dense[rows] @ dense.T + (rest[rows] @ transposed).toarray()
    return nodes, np.arange(size) * (size + 2)


def _sparse_nodes(matrix: sparse.csr_matrix) -> tuple[Array, Array]:
    matrix.sort_indices()
    nodes = np.zeros(matrix.nnz + matrix.shape[0], _NODE)
    nodes["index"] = np.insert(matrix.indices + 1, matrix.indptr[1:], -1)
    nodes["value"] = np.insert(matrix.data, matrix.indptr[1:], 0)
    return nodes, matrix.indptr[:-1] + np.arange(matrix.shape[0])
