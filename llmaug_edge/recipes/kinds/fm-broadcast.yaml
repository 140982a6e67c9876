title: FM broadcast
source: ITU-R BS.450
freq_hz: [65.8M..74M, 76M..108M]
family: fm
bandwidth_hz: 50k..260k
deviation_hz: 40k..75k
content: [music, speech]
audio_hz: 15k
forms:
  - {form: stereo, pilot_hz: 19k}
  - {form: mono}
