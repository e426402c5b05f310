"""One of our circuits in libcirkit: folded, optimised, in single precision and on one thread."""

from typing import Any

import numpy as np
import torch
from cirkit.pipeline import PipelineContext
from cirkit.symbolic import circuit as symbolic
from cirkit.symbolic.layers import CategoricalLayer, HadamardLayer, SumLayer
from cirkit.symbolic.parameters import ConstantParameter, Parameter
from cirkit.utils.scope import Scope

from psdd_core.circuit.circuit import Circuit
from psdd_core.rows import MISSING, Floats, Rows

torch.set_num_threads(1)


class Peer:
    def __init__(self, circuit: Circuit) -> None:
        # A third value of weight 1 stands for a missing cell, which then costs the peer nothing extra.
        logits = np.pad(circuit.leaf_log_weight.clip(-1e4), ((0, 0), (0, 1)))
        nodes: list[Any] = [
            CategoricalLayer(Scope([int(x)]), 1, num_categories=3, logits=_constant(weights))
            for x, weights in zip(circuit.vnode, logits, strict=False)
        ]
        inputs: dict[Any, list[Any]] = {}
        for node in range(len(nodes), circuit.root + 1):
            products = {
                HadamardLayer(1, arity=2): [nodes[circuit.prime[e]], nodes[circuit.sub[e]]]
                for e in circuit.elements(node)
            }
            inputs |= products
            if len(products) == 1:  # a sum of one would only cost the peer time
                nodes.extend(products)
            else:
                weight = _constant(np.exp(circuit.log_weight[circuit.elements(node)]))
                nodes.append(SumLayer(1, 1, arity=len(products), weight=weight))
                inputs[nodes[-1]] = list(products)
        layers = symbolic.Circuit([*nodes[: len(circuit.kind)], *inputs], inputs, nodes[-1:])
        self.compiled = PipelineContext("torch", semiring="lse-sum", fold=True, optimize=True).compile(layers)

    def log_likelihoods(self, rows: Rows) -> Floats:
        values = torch.from_numpy(np.where(rows == MISSING, 2, rows)).long()
        with torch.no_grad():
            return np.array(self.compiled(values).flatten().numpy(), float)


def _constant(values: Floats) -> Any:
    return Parameter.from_input(ConstantParameter(1, len(values), value=values[None]))
