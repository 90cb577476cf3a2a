"""Elliptic problems that are hard for multigrid. Each takes its size."""

from typing import Any

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray
from scipy.spatial import Delaunay

Array = NDArray[Any]


def along_axes(lines: list[Any]) -> Any:
    """The Kronecker sum of one matrix for each axis; the first axis runs fastest."""
    total = lines[0]
    for line in lines[1:]:
        total = sp.kronsum(total, line)
    return total.tocsr()


def second_difference(m: int) -> Any:
    return sp.diags([-1.0, 2.0, -1.0], [-1, 0, 1], shape=(m, m))


def anisotropic(m: int) -> Any:
    """m^3 cells with diffusivities 1, 1 and 1000."""
    return along_axes([k * second_difference(m) for k in (1, 1, 1000)])


def rotated(m: int) -> Any:
    """m^2 bilinear elements with an anisotropy of 1000 at 30 degrees to the mesh."""
    along, across = np.array([3**0.5, 1]) / 2, np.array([-1, 3**0.5]) / 2
    k = np.outer(along, along) + 1e-3 * np.outer(across, across)
    mass = sp.diags([1 / 6, 2 / 3, 1 / 6], [-1, 0, 1], shape=(m, m))
    slope, stiffness = sp.diags([-0.5, 0.5], [-1, 1], shape=(m, m)), second_difference(m)
    plain = k[0, 0] * sp.kron(mass, stiffness) + k[1, 1] * sp.kron(stiffness, mass)
    return plain - 2 * k[0, 1] * sp.kron(slope, slope)


def layered(m: int) -> Any:
    """m^3 cells in layers of 4 whose diffusivities alternate between 1 and 1e6."""
    k = np.where(np.arange(m) // 4 % 2, 1e6, 1.0)
    face = np.concatenate([k[:1], 2 * k[:-1] * k[1:] / (k[:-1] + k[1:]), k[-1:]])
    across = sp.diags([-face[1:-1], face[:-1] + face[1:], -face[1:-1]], [-1, 0, 1])
    within = along_axes([second_difference(m)] * 2)
    return sp.kron(across, sp.identity(m * m)) + sp.kron(sp.diags(k), within)


def convective(m: int) -> Any:
    """m^3 cells in a recirculating flow, upwinded, with cell Peclet numbers up to 100."""
    _, y, x = (c.ravel() for c in np.meshgrid(*[np.linspace(-1, 1, m)] * 3, indexing="ij"))
    matrix = along_axes([second_difference(m)] * 3)
    backward = sp.diags([-1.0, 1.0], [-1, 0], shape=(m, m))
    for axis, speed in enumerate([100 * y * (1 - x * x), -100 * x * (1 - y * y)]):
        step = along_axes([backward * (axis == other) for other in range(3)])
        matrix += sp.diags(speed.clip(min=0)) @ step - sp.diags(speed.clip(max=0)) @ step.T
    return matrix


def assemble(elements: Array, unknowns: Array, size: int) -> Any:
    rows = np.broadcast_to(unknowns[:, :, None], elements.shape).ravel()
    columns = np.broadcast_to(unknowns[:, None, :], elements.shape).ravel()
    matrix = sp.coo_matrix((elements.ravel(), (rows, columns)), shape=(size, size)).tocsr()
    return (matrix + matrix.T) / 2


def triangles(count: int) -> Any:
    """Linear triangles on random points of a disc, denser at its centre."""
    random = np.random.default_rng(1)
    rim = round(5**0.5 * count**0.5)
    radius = np.concatenate([np.ones(rim), (1 - 3 / rim) * random.random(count) ** 0.75])
    turns = np.concatenate([np.arange(rim) / rim, random.random(count)])
    z = radius * np.exp(2j * np.pi * turns)
    corners = Delaunay(np.column_stack([z.real, z.imag])).simplices
    edge = np.roll(z[corners], 1, axis=1) - np.roll(z[corners], -1, axis=1)
    area = abs((edge[:, 0].conj() * edge[:, 1]).imag) / 2
    elements = (edge[:, :, None].conj() * edge[:, None, :]).real / (4 * area[:, None, None])
    return assemble(elements, corners, len(z))[rim:, rim:]


def cube_stiffness(poisson: float) -> Array:
    """Of a trilinear unit cube with a shear modulus of 1."""
    lame = 2 * poisson / (1 - 2 * poisson)
    corners = 2 * np.indices((2, 2, 2)).reshape(3, 8).T - 1
    element = np.zeros((8, 3, 8, 3))
    for point in corners / np.sqrt(3):
        along = (1 + corners * point) / 2
        slope = corners * along.prod(axis=1, keepdims=True) / along
        pairs = np.einsum("ai,bj->aibj", slope, slope)
        element += lame * pairs + pairs.transpose(0, 3, 2, 1)
        element += np.einsum("ab,ij->aibj", slope @ slope.T, np.identity(3))
    return element.reshape(24, 24) / 8


def beam_nodes(m: int) -> tuple[int, int, int]:
    return 4 * m + 1, m + 1, m + 1


def elasticity(m: int) -> Any:
    """A beam of 4m x m x m trilinear elements, clamped at one end; Poisson's ratio is 0.3."""
    number = np.arange(np.prod(beam_nodes(m))).reshape(beam_nodes(m))
    windows = np.lib.stride_tricks.sliding_window_view(number, (2, 2, 2)).reshape(-1, 8)
    unknowns = (3 * windows[:, :, None] + np.arange(3)).reshape(-1, 24)
    elements = np.broadcast_to(cube_stiffness(0.3), (len(windows), 24, 24))
    clamped = 3 * number[0].size
    return assemble(elements, unknowns, 3 * number.size)[clamped:, clamped:].tobsr((3, 3))


def rigid_motions(m: int) -> Array:
    """Those of elasticity(m)."""
    place = np.indices(beam_nodes(m))[:, 1:].reshape(3, -1).T.astype(float)
    motions = [np.tile(axis, len(place)) for axis in np.identity(3)]
    motions += [np.cross(axis, place).ravel() for axis in np.identity(3)]
    return np.column_stack(motions)
