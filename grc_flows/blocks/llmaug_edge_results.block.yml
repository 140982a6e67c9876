id: llmaug_edge_results
label: llmaug-edge Results
category: '[llmaug-edge]'
flags: [python]

parameters:
-   id: address
    label: Address
    dtype: string
    default: tcp://127.0.0.1:5556

outputs:
-   domain: message
    id: out

templates:
    imports: from gnuradio import zeromq
    make: zeromq.sub_msg_source(${address}, 100, False)

documentation: |-
    Receives the events of `llmaug-edge listen ... --pmt 5556`, each as a PMT dictionary with the
    keys of its JSON form: type, label, confidence, freq_lower_hz, flowgraph_sample and so on.

file_format: 1
