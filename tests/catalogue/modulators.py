"""Write signals from GNU Radio's own modulators into a folder. Debian's Python runs this."""

import sys

import numpy as np
from gnuradio import analog, blocks, digital, dtv, filter, gr

rng = np.random.default_rng(0)
GSM_TRAINING = "01001110101100000100111010"
GSM_DUMMY = (
    "0001111101101110110000010100100111000001001000100000001111100011100010111000101110001010111010010100011001100111"
    "001111010011111000100101111101010000"
)


def write(name, rate_hz, source, *chain):
    top, sink = gr.top_block(), blocks.vector_sink_c()
    top.connect(source, *chain, sink)
    top.run()
    np.array(sink.data(), np.complex64).tofile(f"{sys.argv[1]}/{name}_{round(rate_hz)}.cf32")


def octets(count):
    return blocks.vector_source_b(rng.integers(256, size=count).tolist())


def bits(text="", random=0):
    return [*map(int, text), *rng.integers(2, size=random).tolist()]


def lowest_first(number, count):
    return f"{number:0{count}b}"[::-1]


def gfsk(name, data, symbol_rate_hz, index, bt):
    modulator = digital.gfsk_mod(8, np.pi * index / 8, bt, do_unpack=False)
    write(name, 8 * symbol_rate_hz, blocks.vector_source_b(data), modulator)


def gsm(name, burst):
    data = np.concatenate([[*burst(), *[1] * (8 + (slot % 4 == 0))] for slot in range(200)])
    source = blocks.vector_source_b((1 - (data ^ np.roll(data, 1))).tolist())
    write(name, 4 * 1625e3 / 6, source, digital.gmsk_mod(4, 0.3, do_unpack=False))


def four_levels(name, symbol_rate_hz, deviation_hz, word, frame_symbols):
    sync = [[1, 3, -1, -3][int(digit, 16) >> shift & 3] for digit in word for shift in (2, 0)]
    frames = [[*sync, *rng.choice([-3, -1, 1, 3], frame_symbols - len(sync))] for _ in range(5000 // frame_symbols)]
    shaping = filter.interp_fir_filter_fff(10, filter.firdes.root_raised_cosine(10, 10, 1, 0.2, 121))
    modulator = analog.frequency_modulator_fc(2 * np.pi * deviation_hz / 3 / (10 * symbol_rate_hz))
    write(name, 10 * symbol_rate_hz, blocks.vector_source_f(np.ravel(frames).tolist()), shaping, modulator)


def sound(rate_hz, seconds):
    """A buzz of wavering pitch, in syllables."""
    times = np.arange(int(rate_hz * seconds)) / rate_hz
    phase = 2 * np.pi * np.cumsum(140 + 25 * np.sin(2 * np.pi * 1.3 * times)) / rate_hz
    buzz = sum(np.cos(k * phase + rng.uniform(0, 6)) / (1 + abs(k - 4)) for k in range(2, 20))
    return blocks.vector_source_f((0.3 * buzz * np.sin(2 * np.pi * 2.2 * times) ** 2).tolist())


def dvbt():
    mode = dtv.MOD_16QAM, dtv.NH, dtv.C1_2, dtv.C1_2, dtv.GI_1_8, dtv.T2k
    cells = rng.choice([-3, -1, 1, 3], (1512 * 70, 2)) @ [1, 1j] / 10**0.5
    pilots = dtv.dvbt_reference_signals(gr.sizeof_gr_complex, 1512, 2048, *mode, 1, 0)
    source = blocks.vector_source_c(cells.tolist(), vlen=1512)
    write("dvb-t", 64e6 / 7, source, pilots, digital.ofdm_cyclic_prefixer(2048, 2048 + 256))


gfsk("ble-advertising", bits("01010101" + lowest_first(0x8E89BED6, 32), 300), 1e6, 0.5, 0.5)
gfsk("ble-data", bits("10101010", 600), 1e6, 0.5, 0.5)
gfsk("nrf24", bits("10101010", 300), 2e6, 0.32, 0.5)
gfsk("wmbus-c", bits("01" * 19 + "0000111101" + "0101010011001101", 600), 1e5, 0.9, 0.5)
gfsk("gfsk-9600", bits("", 3000), 9600, 0.7, 0.5)
gsm("gsm-traffic", lambda: bits("000", 58) + bits(GSM_TRAINING, 58) + bits("000"))
gsm("gsm-idle", lambda: bits(GSM_DUMMY))
four_levels("dmr", 4800, 1944, "dff57d75df5d", 144)
four_levels("p25-voice", 4800, 1800, "5575f5ff77ff", 864)
four_levels("nxdn96", 4800, 2400, "cdf59", 192)
four_levels("dpmr", 2400, 1050, "5ff77d", 384)
four_levels("4fsk-stranger", 2400, 1050, "d7d5f5", 200)
for label, points in {"bpsk": digital.constellation_bpsk(), "8psk": digital.constellation_8psk()}.items():
    write(label, 4 * 9600, octets(1500), digital.generic_mod(points, True, 4, True, 0.35))
write("nbfm", 48e3, sound(16e3, 1), analog.nbfm_tx(16_000, 48_000, 75e-6, 3e3))
write("fm-broadcast", 480e3, sound(48e3, 0.3), analog.wfm_tx(48_000, 480_000, 50e-6, 75e3))
tagging = blocks.stream_to_tagged_stream(gr.sizeof_char, 1, 96, "packet_length")
# This modulator never ends by itself.
ending = blocks.head(gr.sizeof_gr_complex, 20_000)
write("ofdm", 1e6, octets(60_000), tagging, digital.ofdm_tx(64, 16, bps_payload=2), ending)
dvbt()
