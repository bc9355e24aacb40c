lines: "one\ntwo\n\nfour\n"
nl: "\n"
accents: 'é😀z'
users:
  - { name: al, uid: 1001, team: ops, keys_: [k1, k2], ssh: { hosts: [a, b] } }
  - { name: bo, uid: 999, team: dev, keys_: [], ssh: { hosts: [c] } }
nested: { a: { b: [1, { c: 2.0 }], d: x }, e: [1, 2] }
greeting: 'hello {{ users[0].name }}'
csv_text: "id,name\n1, foo\n2,\"b,\"\"r\"\n\n3\n4,x,y\n"
ini_text: "[DEFAULT]\nz=1\n[one]\nKey = a\nb: c\n  d\n# note\n[two]\n"
part_a__list: [1]
part_b__list: [2, 3]
part_a__dict: { a: [1], b: { x: 1 } }
part_b__dict: { a: [2], b: { y: 1 } }
addresses:
  [
    '10.1.2.3',
    '10.1.2.0/24',
    '10.1.2.3/24',
    '8.8.8.8',
    '127.0.0.1',
    '224.0.0.1',
    '240.0.0.1',
    '0.0.0.0',
    '169.254.1.1',
    '100.64.0.1',
    '192.0.2.1',
    '255.255.255.0',
    '0.0.0.255',
    '::',
    '::1',
    'fe80::1',
    'fd00::/8',
    'ff02::1',
    '2001:db8::1',
    '2001:470::1',
    '2002:808:808::1',
    '2001::1',
    '::ffff:1.2.3.4',
    'x',
    '',
  ]
