
# This is added to the end of the list of events, which defines the other names.
# ruff: noqa: F821, UP031

def sizes():
    for event in event_types:
        parts = ['sizeof(%s)' % field.c_type for field in event.fields or []]
        size = '0xffff' if event.fields is VariableLength else ' + '.join(parts) or '0'
        yield f'[EVENT_{event.name}] = {{ {event.n}, {size} }},'

class Event:
    def __init__(self, n, fields):
        self.n = n
        self.fields = fields
