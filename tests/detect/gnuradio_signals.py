"""Run by the system's Python: write one signal from GNU Radio's own modulators, as cf32."""

import sys

import numpy as np
from gnuradio import analog, blocks, digital, dtv, gr
from gnuradio import filter as filters

name, path, count = sys.argv[1], sys.argv[2], int(sys.argv[3])
rng = np.random.default_rng(0)


def data():
    return blocks.vector_source_b(rng.integers(256, size=50_000).tolist(), True)


def voice(rate_hz, top_hz):
    noise = analog.noise_source_f(analog.GR_GAUSSIAN, 0.3 * (rate_hz / 2 / top_hz) ** 0.5, 1)
    return [noise, filters.fir_filter_fff(1, filters.firdes.band_pass(1, rate_hz, 300, top_hz, 200))]


def constellation(points):
    return [data(), digital.generic_mod(points.base(), samples_per_symbol=8, excess_bw=0.35)]


def ofdm():
    return [data(), blocks.stream_to_tagged_stream(1, 1, 96, "length"), digital.ofdm_tx(packet_length_tag_key="length")]


def dvb_t():
    packets = np.insert(rng.integers(256, size=(800, 187)), 0, 0x47, axis=1).ravel().tolist()
    form = dtv.MOD_16QAM, dtv.NH
    return [
        blocks.vector_source_b(packets, True),
        dtv.dvbt_energy_dispersal(1),
        dtv.dvbt_reed_solomon_enc(2, 8, 0x11D, 255, 239, 8, 51, 8),
        dtv.dvbt_convolutional_interleaver(136, 12, 17),
        dtv.dvbt_inner_coder(1, 1512, *form, dtv.C2_3),
        dtv.dvbt_bit_inner_interleaver(1512, *form, dtv.T2k),
        dtv.dvbt_symbol_inner_interleaver(1512, dtv.T2k, 1),
        dtv.dvbt_map(1512, *form, dtv.T2k, 1),
        dtv.dvbt_reference_signals(8, 1512, 2048, *form, dtv.C2_3, dtv.C2_3, dtv.GI_1_32, dtv.T2k, 1, 0),
        digital.ofdm_cyclic_prefixer(2048, 2048 + 64, 0, ""),
    ]


CHAINS = {
    "nbfm": lambda: [*voice(25_000, 3000), analog.nbfm_tx(25_000, 250_000, max_dev=2.5e3)],
    "wfm": lambda: [*voice(480_000, 5000), analog.wfm_tx(480_000, 480_000, max_dev=40e3)],
    "gmsk": lambda: [data(), digital.gmsk_mod(8)],
    "gfsk": lambda: [data(), digital.gfsk_mod(16, sensitivity=0.3)],
    "qpsk": lambda: constellation(digital.constellation_qpsk()),
    "qam": lambda: constellation(digital.constellation_16qam()),
    "ofdm": ofdm,
    "dvb-t": dvb_t,
}
graph = gr.top_block()
graph.connect(*CHAINS[name](), blocks.head(gr.sizeof_gr_complex, count), blocks.file_sink(gr.sizeof_gr_complex, path))
graph.run()
