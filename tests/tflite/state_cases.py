"""Recurrent layers, variables, branches and loops, for families.py."""

from tflite_models import BOOL, INT32, REAL, Kind

INPUTS, CELLS = 6, 8


def lstm_layer(m, name, x, batch, coupled=False, peepholes=False, outputs=None, normalises=False,
               **options):
    def for_gates(make, present=True):
        return [make() if present and (gate or not coupled) else None for gate in range(4)]

    def vector(kind, most):
        if m.is_real:
            return m.random(REAL, [CELLS], (-1, 1))
        return m.random(kind, [CELLS], (-most, most))

    hidden = m.kind(1)
    projection = [None, None]
    if outputs:
        projection = [m.weights((outputs, CELLS)), m.random(Kind("int32", 1), [outputs], (-99, 99))]
    inputs = [x, *for_gates(lambda: m.weights((CELLS, INPUTS))),
              *for_gates(lambda: m.weights((CELLS, outputs or CELLS))),
              *for_gates(lambda: vector(Kind("int16", 2**-15), 30000), peepholes)[:3],
              *for_gates(lambda: vector(Kind("int32", 1), 5000)), *projection,
              m.tensor(hidden, (batch, outputs or CELLS), is_variable=True),
              m.tensor(REAL if m.is_real else Kind("int16", 2**-11), (batch, CELLS),
                       is_variable=True),
              *for_gates(lambda: vector(Kind("int16", 2**-15), 30000), normalises)]
    sums = [m.tensor(Kind("int16", 2**-11)).index for _ in range(4)]
    gated = m.tensor(m.kind(1) if outputs else hidden).index
    table = "LSTM" if name == "LSTM" else "UnidirectionalSequenceLSTM"
    m.result(name, inputs, hidden, fields={} if m.is_real else dict(intermediates=[*sums, gated]),
             **{table: dict(options, fused_activation_function="TANH")})


def lstms(m):
    x = m.input(m.kind(), (2, 3, INPUTS))
    name = "UNIDIRECTIONAL_SEQUENCE_LSTM"
    lstm_layer(m, name, x, 2)
    lstm_layer(m, name, x, 3, time_major=True, cell_clip=0.7)
    lstm_layer(m, name, x, 2, coupled=True, peepholes=True)
    lstm_layer(m, "LSTM", m.add("RESHAPE", [x, [6, INPUTS]]), 6)
    if not m.is_real:
        lstm_layer(m, name, x, 2, normalises=True)
        lstm_layer(m, name, x, 2, outputs=5, proj_clip=0.4)


def svdfs(m):
    x = m.input(m.kind(), (2, INPUTS))
    for rank in (1, 2):
        memory = m.kind(12, "float32" if m.is_real else "int16")
        times = m.random(m.kind(0.5, memory.type), (8, 2), (-0.5, 0.5) if m.is_real else None)
        bias = m.random(REAL if m.is_real else Kind("int32", 1), [8 // rank], (-1, 1))
        m.result("SVDF", [x, m.weights((8, INPUTS)), times, bias,
                          m.tensor(memory, (2, 16), is_variable=True)], m.kind(),
                 SVDF=dict(rank=rank, fused_activation_function="RELU"))


def rnns(m):
    x = m.input(REAL, (2, 3, INPUTS))

    def cell(batch):
        return [m.weights((CELLS, INPUTS)), m.weights((CELLS, CELLS)), m.random(REAL, [CELLS]),
                m.tensor(REAL, (batch, CELLS), is_variable=True)]

    m.result("UNIDIRECTIONAL_SEQUENCE_RNN", [x, *cell(2)],
             SequenceRNN=dict(fused_activation_function="TANH"))
    m.result("RNN", [m.add("RESHAPE", [x, [6, INPUTS]]), *cell(6)],
             RNN=dict(fused_activation_function="RELU"))


def variables(m):
    def handle(graph, name):
        return graph.add("VAR_HANDLE", [], Kind("resource"), VarHandle=dict(shared_name=name))

    x = m.input(m.kind(), (1, 2, 3))
    start = m.subgraph()
    for name in ("first", "second"):
        values = start.constant(m.elements(x.kind, x.shape), x.kind)
        start.add("ASSIGN_VARIABLE", [handle(start, name), values], [])
    m.add("CALL_ONCE", [], [], CallOnce=dict(init_subgraph_index=start.number))
    first, second = handle(m, "first"), handle(m, "second")
    old = [m.add("READ_VARIABLE", [each], x.kind) for each in (first, second)]
    m.add("ASSIGN_VARIABLE", [second, old[0]], [])
    m.add("ASSIGN_VARIABLE", [first, m.add("SUB", [x, old[1]], Sub={})], [])
    now = m.add("READ_VARIABLE", [first], x.kind)
    m.result("CONCATENATION", [*old, now], Concatenation=dict(axis=1))


def control(m):
    x = m.input(m.kind(), (4, 5))
    condition, body, turned, kept = (m.subgraph() for _ in range(4))
    for graph in (condition, body):
        for kind, shape in ((INT32, ()), (x.kind, x.shape), (x.kind, [5])):
            graph.input(kind, shape)
    condition.result("LESS", [condition.inputs[0], 3], BOOL)
    step, rows, total = body.inputs
    body.result("ADD", [step, 1], Add={})
    body.result("REVERSE_V2", [rows, [1]])
    body.result("SUB", [body.add("GATHER", [rows, step], Gather={}), total], Sub={})
    steps, _, last = m.add("WHILE", [0, x, m.random(x.kind, [5])], [INT32, x.kind, x.kind],
                           While=dict(cond_subgraph_index=condition.number,
                                      body_subgraph_index=body.number))
    turned.result("REVERSE_V2", [turned.input(x.kind, [5]), [0]])
    kept.result("RELU", [kept.input(x.kind, [5])])
    for count in (3, 4):
        m.result("IF", [m.add("EQUAL", [steps, count], BOOL), last], x.kind,
                 If=dict(then_subgraph_index=turned.number, else_subgraph_index=kept.number))


CASES = {lstms: "int8 float32", svdfs: "int8 float32", rnns: "float32", variables: "int8 float32",
         control: "int8 float32"}
