spec_injection:
  hold: true
  max_hold_chars: 28000
  max_pages: 3
  send_back: true
