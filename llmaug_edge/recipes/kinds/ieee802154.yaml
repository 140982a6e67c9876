title: IEEE 802.15.4 at 2.4 GHz, which carries Zigbee and Thread
source: IEEE 802.15.4, the O-QPSK PHY
freq_hz: 2405M..2480M
# Offset QPSK with half-sine pulses is minimum-shift keying, so the chips are given as tones.
family: fsk
bandwidth_hz: 1.4M..3.5M
symbol_rate_hz: 2M
levels: 2
deviation_hz: 500k
pulse_shape: rect
sync: 0xe077ae6ce077ae6ce077ae6ce077ae6ce077ae6ce077ae6ce077ae6ce077ae6c877ae6ce931f8851
# On the air, the first chip of each word also depends on the word before.
alphabet: [0xe077ae6c, 0xce077ae6, 0x6ce077ae, 0x66ce077a, 0x2e6ce077, 0x7ae6ce07, 0xf7ae6ce0, 0x877ae6ce,
           0x9f885193, 0xb1f88519, 0x131f8851, 0x1931f885, 0x51931f88, 0x051931f8, 0x8851931f, 0xf8851931]
burst_s: 352 us..4256 us
