n: 3
nothing: null
half: { good: 1, bad: '{{ missing }}' }
halflist: [1, '{{ missing }}']
broken: { good: 1, bad: '{{ 1 / 0 }}' }
selfref: { a: 1, b: '{{ selfref.a + 1 }}' }
text: 'hello'
nums: [3, 1, 2]
