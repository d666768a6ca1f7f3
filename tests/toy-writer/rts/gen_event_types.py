"""The toy's events. EventType(99, 'IN_A_STRING', [], '') is not one."""

from toy import EventType, FieldType, VariableLength

Oven = FieldType('OvenId')
Short = FieldType('StgWord16')
Long = FieldType('StgWord64')

event_types = [
    EventType(1, 'LIGHT', [Oven], 'Light an oven'),
    EventType(2, 'PAUSE', [Oven, Short], 'Pause an oven'),
    EventType(3, 'WEIGH', [Short] + 2 * [Long], 'Weigh a loaf'),
    EventType(4, 'RING', [], 'Ring the bell'),
    # EventType(5, 'RETIRED', [], 'In a comment'),
    EventType(6, 'LABEL', VariableLength, 'Label a loaf'),
    EventType(7, 'TRAY', VariableLength, 'Fill a tray'),
    EventType(8, 'MENU', VariableLength, 'List the menu'),
    EventType(9, 'BLOCK_MARKER', [Oven], 'Open a block'),
]
