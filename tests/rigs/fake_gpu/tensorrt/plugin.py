TensorDesc = KernelLaunchParams = SymExprs = object


def register(_):
    return lambda function: function


aot_impl = register
