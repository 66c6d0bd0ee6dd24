import { readFileSync } from 'node:fs'
import { buildSchema, graphql } from 'graphql'

const published = new URL('../../node_modules/@octokit/graphql-schema/schema.graphql', import.meta.url)
let schema

/**
 * Runs a query against GitHub's published schema. An unknown field or a wrong variable is an error, and so is a
 * reply with a missing field or a value that GitHub could not give.
 */
export function execute({ query, variables }, rootValue) {
  // The schema itself breaks some newer rules of the library. Queries are still validated.
  schema ??= buildSchema(readFileSync(published, 'utf8'), { assumeValid: true })
  return graphql({ schema, source: query, variableValues: variables, rootValue })
}
