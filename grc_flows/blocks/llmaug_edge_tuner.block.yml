id: llmaug_edge_tuner
label: llmaug-edge Tuner
category: '[llmaug-edge]'
flags: [python]

parameters:
-   id: address
    label: Address
    dtype: string
    default: tcp://127.0.0.1:5557

outputs:
-   domain: message
    id: out

templates:
    imports: from gnuradio import zeromq
    make: zeromq.sub_msg_source(${address}, 20, False)

documentation: |-
    Lets `llmaug-edge listen ... --scan` retune the radio. Wire it to the command port of a Soapy or USRP
    source. Each message is a dictionary with the one key "freq", in Hz.

file_format: 1
