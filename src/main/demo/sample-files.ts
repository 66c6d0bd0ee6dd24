/** The sample repository: a shopping cart with one bug, a failing test for it, and some chores left to do. */
export const SAMPLE_FILES: Record<string, string> = {
  'package.json': `{
  "name": "sennit-demo",
  "private": true,
  "type": "module",
  "scripts": { "test": "node --test" }
}
`,
  'README.md': `# Shopping cart

A throw-away sample for Sennit's demo. All prices are in cents.
`,
  'src/cart.js': `export function subtotal(items) {
  return items.reduce((sum, item) => sum + item.cents * item.quantity, 0)
}

export function withTax(cents, percent) {
  return Math.floor((cents * (100 + percent)) / 100)
}
`,
  'src/shipping.js': `const FREE_FROM = 5000

export function shipping(cents, { express = false } = {}) {
  if (express) return 1200
  return cents >= FREE_FROM ? 0 : 490
}
`,
  'src/legacy-tax.js': `// Replaced by withTax in cart.js.
export function addTax(price) {
  return price * 1.2
}
`,
  'test/cart.test.js': `import assert from 'node:assert/strict'
import test from 'node:test'
import { subtotal, withTax } from '../src/cart.js'

test('the subtotal counts quantities', () => {
  assert.equal(subtotal([{ cents: 250, quantity: 3 }]), 750)
})

test('tax rounds to the nearest cent', () => {
  assert.equal(withTax(999, 20), 1199)
})
`,
}
