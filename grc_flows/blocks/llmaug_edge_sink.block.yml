id: llmaug_edge_sink
label: llmaug-edge IQ Sink
category: '[llmaug-edge]'
flags: [python]

parameters:
-   id: address
    label: Address
    dtype: string
    default: tcp://127.0.0.1:5555
-   id: samp_rate
    label: Sample Rate (Hz)
    dtype: real
    default: samp_rate
-   id: freq
    label: Centre Frequency (Hz)
    dtype: real
    default: '0'

inputs:
-   domain: stream
    dtype: complex

asserts:
- ${ samp_rate > 0 }

# Each strobe is a stream of bytes that carries one tag, and tag_share copies those tags onto the samples.
# Samples leave about 2 ms at a time: a message costs both sides far more than a sample does.
templates:
    imports: |-
        from gnuradio import blocks, zeromq
        import pmt
    make: |-
        gr.hier_block2('llmaug_edge_sink', gr.io_signature(1, 1, gr.sizeof_gr_complex), gr.io_signature(0, 0, 0))
        self.${id}_rate = blocks.tags_strobe(gr.sizeof_char, pmt.from_double(${samp_rate}), max(int((${samp_rate}) / 20), 1), pmt.intern('rx_rate'))
        self.${id}_freq = blocks.tags_strobe(gr.sizeof_char, pmt.from_double(${freq}), max(int((${samp_rate}) / 20), 1), pmt.intern('rx_freq'))
        self.${id}_tags = blocks.tag_share(gr.sizeof_char, gr.sizeof_char)
        self.${id}_share = blocks.tag_share(gr.sizeof_gr_complex, gr.sizeof_char)
        for block in (self.${id}_rate, self.${id}_freq, self.${id}_tags, self.${id}_share):
            block.set_output_multiple(min(1 << int((${samp_rate}) / 1000).bit_length(), 32768))
            block.set_min_output_buffer(max(int((${samp_rate}) / 100), 8192))
        self.${id}_pub = zeromq.pub_sink(gr.sizeof_gr_complex, 1, ${address}, 100, True, -1)
        self.${id}.connect(self.${id}, (self.${id}_share, 0))
        self.${id}.connect(self.${id}_rate, (self.${id}_tags, 0))
        self.${id}.connect(self.${id}_freq, (self.${id}_tags, 1))
        self.${id}.connect(self.${id}_tags, (self.${id}_share, 1))
        self.${id}.connect(self.${id}_share, self.${id}_pub)
    callbacks:
    - self.${id}_rate.set_value(pmt.from_double(${samp_rate}))
    - self.${id}_freq.set_value(pmt.from_double(${freq}))

documentation: |-
    Sends IQ to `llmaug-edge listen ADDRESS`. It never holds up the flowgraph.

    The rate and the frequency go with the samples twenty times a second, so `listen` can start at
    any time and needs no options. A radio's own rx_rate, rx_freq and rx_time tags take precedence.

file_format: 1
