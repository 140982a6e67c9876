"""A real GNU Radio flowgraph that plays a cf32 file into a ZMQ sink. It runs under the system's Python."""

import argparse
import json
import time

import pmt
from gnuradio import blocks, gr, zeromq

parser = argparse.ArgumentParser()
parser.add_argument("path")
parser.add_argument("address")
parser.add_argument("--speed", type=float, required=True, help="samples a second")
parser.add_argument("--sink", default="pub")
parser.add_argument("--key", default="")
parser.add_argument("--no-tags", action="store_true")
parser.add_argument("--shorts", action="store_true")
parser.add_argument("--repeat", action="store_true")
parser.add_argument("--vlen", type=int, default=1)
parser.add_argument("--tags", type=json.loads, default=[], help="[[sample, key, value], ...]")
options = parser.parse_args()

graph = gr.top_block()
tags = [
    gr.python_to_tag((at, pmt.intern(key), pmt.from_double(value), pmt.intern("radio")))
    for at, key, value in options.tags
]
if tags:
    import numpy

    source = blocks.vector_source_c(numpy.fromfile(options.path, "c8"), False, 1, tags)
else:
    source = blocks.file_source(8, options.path, options.repeat)
chain, item_bytes = [source, blocks.throttle(8, options.speed)], 8
if options.shorts:
    chain, item_bytes = [*chain, blocks.complex_to_interleaved_short(False, 32767)], 2
if options.vlen > 1:
    chain.append(blocks.stream_to_vector(item_bytes, options.vlen))
extra = [options.key] if options.sink == "pub" else []
sink = getattr(zeromq, f"{options.sink}_sink")(
    item_bytes, options.vlen, options.address, 100, not options.no_tags, -1, *extra
)
graph.connect(*chain, sink)
time.sleep(0.5)  # A waiting subscriber joins in this time.
graph.run()
time.sleep(0.3)
