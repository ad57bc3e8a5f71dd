import json
from dataclasses import replace

from novikoff.learning.params import Kernel, KernelType, Order, Params


def test_the_stored_form_gives_the_same_typed_parameters_back():
    params = Params(order=Order.SHUFFLE, kernel=Kernel(KernelType.RBF, 0.5), class_weight={"a": 2})
    read = Params.from_json(json.loads(json.dumps(params.to_json())))
    assert read == params
    assert (type(read.order), type(read.kernel.type)) == (Order, KernelType)


def test_a_stored_run_that_lacks_a_parameter_has_its_default():
    stored = Params(seed=7, max_epochs=3).to_json()
    del stored["max_epochs"]
    assert Params.from_json(stored) == replace(Params(), seed=7)
