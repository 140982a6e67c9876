title: Analogue video
source: ITU-R BT.470
content: video
pilot_hz: [15625, 15734.27]  # PAL and SECAM; NTSC.
audio_hz: 3M..5.5M
forms:
  - form: fm
    freq_hz: [1.08G..1.36G, 2.3G..2.52G, 5.3G..5.95G]
    family: fm
    bandwidth_hz: 3M..27M
    deviation_hz: 1.5M..8M
  - form: broadcast
    freq_hz: 47M..862M
    family: am
    bandwidth_hz: 0.5M..8M
