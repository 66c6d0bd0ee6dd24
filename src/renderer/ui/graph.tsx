import {
  BaseEdge,
  Controls,
  Handle,
  MarkerType,
  Position,
  ReactFlow,
  useReactFlow,
  useViewportStore,
  type Edge,
  type EdgeProps,
  type FitViewOptions,
  type Node,
  type NodeProps,
  type XYPosition,
} from '@xyflow/react'
import '@xyflow/react/dist/base.css'
import { hierarchy, tree } from 'd3-hierarchy'
import { useDeferredValue, useEffect, useEffectEvent, useState, type FocusEvent, type ReactNode } from 'react'

export interface GraphNode {
  id: string
  content: ReactNode
}

export interface GraphEdge {
  from: string
  to: string
  /** The words that are drawn on the line. */
  label?: string
  /** A sentence that names both ends, for a screen reader. */
  description: string
  dashed?: boolean
}

const BOX = { width: 220, height: 60 }
const GAP = { x: 100, y: 20 }
/** Boxes with no line fill rows this long below the rest, since a tree would stack them in one column. */
const UNCONNECTED_IN_A_ROW = 4
/** Without these, React Flow would render every box to measure its handles, even those out of view. */
const HANDLES: Node['handles'] = [
  { type: 'target', position: Position.Left, x: 0, y: BOX.height / 2 },
  { type: 'source', position: Position.Right, x: BOX.width, y: BOX.height / 2 },
]
/** A graph with more boxes than this renders only those in view, since each takes a millisecond. */
const MOST_DRAWN = 40
/** Once Tab has been pressed the limit is higher, so that it reaches each box. */
const MOST_DRAWN_FOR_TAB = 150

/** The top left corner of each box. A box stands to the right of all that lead to it, except where lines form a circle. */
function positionsOf(ids: string[], edges: GraphEdge[]): Map<string, XYPosition> {
  const sources = new Map(ids.map((id): [string, string[]] => [id, []]))
  // A line that closes a circle runs backwards. Solid lines come first, so that it is a dashed one if there is any.
  for (const { from, to } of edges.toSorted((a, b) => Number(a.dashed ?? false) - Number(b.dashed ?? false))) {
    const before = new Set([from])
    for (const id of before) for (const source of sources.get(id) ?? []) before.add(source)
    if (!before.has(to)) sources.get(to)?.push(from)
  }
  const columns = new Map<string, number>()
  function columnOf(id: string): number {
    if (!columns.has(id)) columns.set(id, Math.max(-1, ...(sources.get(id) ?? []).map(columnOf)) + 1)
    return columns.get(id) ?? 0
  }
  // Each box hangs from the middle one of its sources in the column before, which makes a tree under the root ''.
  const connected = new Set(edges.flatMap(({ from, to }) => [from, to]))
  const children = new Map(['', ...ids].map((id): [string, string[]] => [id, []]))
  for (const id of ids.filter((each) => connected.has(each))) {
    const nearest = (sources.get(id) ?? []).filter((source) => columnOf(source) === columnOf(id) - 1)
    children.get(nearest[Math.floor(nearest.length / 2)] ?? '')?.push(id)
  }
  const layout = tree<string>()
    .nodeSize([BOX.height + GAP.y, BOX.width + GAP.x])
    .separation(() => 1)
  const [, ...placed] = layout(hierarchy('', (id) => children.get(id))).descendants()
  // The library's trees grow downwards, so its axes are swapped here.
  const positions = new Map(placed.map(({ data, x, y }) => [data, { x: y - BOX.width - GAP.x, y: x }]))
  const top = Math.max(0, ...placed.map(({ x }) => x + BOX.height + GAP.y))
  for (const [index, id] of ids.filter((each) => !connected.has(each)).entries()) {
    const [column, row] = [index % UNCONNECTED_IN_A_ROW, Math.floor(index / UNCONNECTED_IN_A_ROW)]
    positions.set(id, { x: column * (BOX.width + GAP.x), y: top + row * (BOX.height + GAP.y) })
  }
  return positions
}

function Box({ data, positionAbsoluteX: x, positionAbsoluteY: y }: NodeProps<Node<{ content: ReactNode }>>) {
  const { setCenter, getZoom } = useReactFlow()
  // A graph is panned and not scrolled, so the browser cannot bring what Tab reaches into view.
  function panHere({ target }: FocusEvent) {
    if (target.matches(':focus-visible')) void setCenter(x + BOX.width / 2, y + BOX.height / 2, { zoom: getZoom() })
  }
  return (
    <div className="pointer-events-auto grid size-full grid-cols-1" onFocus={panHere}>
      <Handle type="target" position={Position.Left} className="opacity-0" />
      {data.content}
      <Handle type="source" position={Position.Right} className="opacity-0" />
    </div>
  )
}

/** Where a line crosses a column: the column's left edge, and a height at which it has no box. */
type Lane = XYPosition

/** The lanes from one box to another. A line that runs backwards also crosses the columns of both its boxes. */
function lanesBetween(from: XYPosition, to: XYPosition, boxes: XYPosition[]): Lane[] {
  const step = BOX.width + GAP.x
  const [first, end, stride] = to.x > from.x ? [from.x + step, to.x, step] : [from.x, to.x - step, -step]
  const lanes: Lane[] = []
  for (let x = first, y = from.y + BOX.height / 2; x !== end; x += stride) {
    const inTheWay = boxes.find((box) => box.x === x && Math.abs(box.y + BOX.height / 2 - y) < (BOX.height + GAP.y) / 2)
    if (inTheWay) y = inTheWay.y - GAP.y / 2
    lanes.push({ x, y })
  }
  return lanes
}

/** A line that runs straight along its lanes, and bends only between columns. */
function Detour({ sourceX, sourceY, targetX, targetY, data, ...edge }: EdgeProps<Edge<{ lanes: Lane[] }>>) {
  const { label, labelStyle, labelBgStyle, markerEnd, style } = edge
  const lanes = data?.lanes ?? []
  const bend = GAP.x / 2
  const [enter, leave, heading] = targetX > sourceX ? [0, BOX.width, bend] : [BOX.width, 0, -bend]
  const crossings = lanes.map(
    ({ x, y }) => `${x + enter - heading},${y} ${x + enter},${y} H${x + leave} C${x + leave + heading},${y}`,
  )
  const path = `M${sourceX},${sourceY} C${sourceX + bend},${sourceY} ${crossings.join(' ')} ${targetX - bend},${targetY} ${targetX},${targetY}`
  const { x = 0, y } = lanes.at(-1) ?? {}
  return (
    <BaseEdge {...{ path, label, labelStyle, labelBgStyle, markerEnd, style }} labelX={x + BOX.width / 2} labelY={y} />
  )
}

const NODE_TYPES = { box: Box }
const EDGE_TYPES = { detour: Detour }

/** React Flow fits the graph to the window only once, so this does it again after each resize. */
function FitOnResize({ options, isOn }: { options: FitViewOptions; isOn: boolean }) {
  const { fitView } = useReactFlow()
  const size = useViewportStore(({ width, height }) => `${width}x${height}`)
  const refit = useEffectEvent(() => isOn && fitView(options))
  useEffect(() => void refit(), [size])
  return null
}

/** Boxes with lines from left to right, which follow the window's size until they are panned or zoomed. */
export function Graph({ nodes, edges, leastFit }: { nodes: GraphNode[]; edges: GraphEdge[]; leastFit?: number }) {
  const [isMoved, setIsMoved] = useState(false)
  const [mostDrawn, setMostDrawn] = useState(MOST_DRAWN)
  useEffect(() => {
    const onKey = ({ key }: KeyboardEvent) => key === 'Tab' && setMostDrawn(MOST_DRAWN_FOR_TAB)
    addEventListener('keydown', onKey)
    return () => removeEventListener('keydown', onKey)
  }, [])
  // A deferred render yields to input as it goes, where the first one would draw every box in one long task.
  if (!useDeferredValue(true, false)) return null
  const fit = { minZoom: leastFit, maxZoom: 1 }
  const ids = nodes.map(({ id }) => id)
  const positions = positionsOf(ids, edges)
  const positionOf = (id: string) => positions.get(id) ?? { x: 0, y: 0 }
  const boxes = nodes.map(({ id, content }) => {
    return { id, type: 'box', position: positionOf(id), ...BOX, measured: BOX, handles: HANDLES, data: { content } }
  })
  const corners = [...positions.values()]
  function routeOf(from: string, to: string) {
    const lanes = lanesBetween(positionOf(from), positionOf(to), corners)
    return lanes.length > 0 && { type: 'detour', data: { lanes } }
  }
  const lines = edges.map(({ from, to, label, description, dashed }): Edge => ({
    id: `${from} ${to} ${label}`,
    ...routeOf(from, to),
    source: from,
    target: to,
    label,
    ariaLabel: description,
    markerEnd: { type: MarkerType.ArrowClosed, color: 'var(--color-muted)', width: 18, height: 18 },
    style: { stroke: 'var(--color-muted)', strokeDasharray: dashed ? '4 4' : undefined },
    labelStyle: { fill: 'var(--color-muted)', fontSize: 11 },
    labelBgStyle: { fill: 'var(--color-canvas)' },
  }))
  return (
    <div className="min-h-0 flex-1 [--xy-background-color:transparent]" onWheelCapture={() => setIsMoved(true)}>
      <ReactFlow
        nodes={boxes}
        edges={lines}
        nodeTypes={NODE_TYPES}
        edgeTypes={EDGE_TYPES}
        nodesDraggable={false}
        nodesConnectable={false}
        nodesFocusable={false}
        edgesFocusable={false}
        elementsSelectable={false}
        onlyRenderVisibleElements={nodes.length > mostDrawn}
        fitView
        fitViewOptions={fit}
        // Only a person's move comes with an event, and the first turn of a wheel is not reported.
        onMove={(event) => event && setIsMoved(true)}
        minZoom={0.2}
        panOnScroll
        proOptions={{ hideAttribution: true }}
      >
        <FitOnResize options={fit} isOn={!isMoved} />
        <Controls
          onZoomIn={() => setIsMoved(true)}
          onZoomOut={() => setIsMoved(true)}
          onFitView={() => setIsMoved(false)}
          showInteractive={false}
          className="overflow-hidden rounded-md border bg-card fill-muted *:hover:bg-raised"
        />
      </ReactFlow>
    </div>
  )
}
