const ARCHIVED = ['cancelled']

// Nothing is ever deleted, since the bookkeepers need every number.
const isArchived = (record) => ARCHIVED.includes(record.status)

export { isArchived }
