"""The shear-coaxial injector of Zapata Usandivaras et al. (2025), in millimetres. The ranges are ours."""

from flamelens.study.description import Description, Field, Isoline, Parameter, Quantity
from flamelens.study.geometry import Axis, BlockGeometry, Edge, Region

INLET, LIP, FACEPLATE, OUTLET = Edge(-20.0), Edge(0.0, "l_r", -1.0), Edge(0.0), Edge(96.67)
NEAR_FIELD_END = Edge(20.0)
AXIS, POST_BORE, POST_OUTSIDE, ANNULUS_OUTSIDE, WALL = (
    Edge(0.0),
    Edge(2.0),
    Edge(2.5),
    Edge(3.0),
    Edge(0.0, "d_c"),
)

BLOCKS = BlockGeometry(
    x=Axis("x", "mm", (INLET, LIP, FACEPLATE, OUTLET), extent=(INLET.offset, OUTLET.offset)),
    y=Axis("r", "mm", (AXIS, POST_BORE, POST_OUTSIDE, ANNULUS_OUTSIDE, WALL), extent=(0.0, 12.0)),
    fluid=(
        (True, False, True, False),  # oxygen, post, methane, body
        (True, True, True, False),  # recess
        (True, True, True, True),  # chamber
    ),
    axisymmetric=True,
)

INJECTOR = Description(
    title="Shear-coaxial GOx/GCH4 injector",
    truth="Steady RANS from the flamelens solver, not LES; u_RMS is the modelled sqrt(2k/3).",
    solver="injector",
    parameters=(
        Parameter("OF", "Mixture ratio O/F", "", low=2.2, high=3.2, default=2.81),
        Parameter("l_r", "Recess", "mm", low=0.0, high=15.0, default=7.2),
        Parameter("d_c", "Chamber radius", "mm", low=5.0, high=12.0, default=7.3),
    ),
    fields=(
        Field("T", "Temperature", "K", lower=0.0, error_scale="local", colours="Inferno"),
        Field("Y_O2", "Oxygen mass fraction", "", lower=0.0, upper=1.0, error_scale="mean"),
        Field("Z", "Mixture fraction", "", lower=0.0, upper=1.0, error_scale="mean", colours="Cividis"),
        Field("u", "Axial velocity", "m/s", error_scale="mean"),
        Field("u_RMS", "Velocity fluctuation", "m/s", lower=0.0, error_scale="mean", colours="Plasma"),
    ),
    extras=(
        Quantity("rho", "Density", "kg/m^3"),
        Quantity("p", "Pressure above the outlet's", "Pa"),
        Quantity("wall_heat_flux", "Heat flux into the chamber wall", "W/m^2"),
        Quantity("heat_release", "Cumulative heat release", "W"),
        Quantity("oxidizer_pressure_drop", "Oxidizer pressure drop", "Pa"),
        Quantity("fuel_pressure_drop", "Fuel pressure drop", "Pa"),
    ),
    geometry=BLOCKS,
    regions=(
        Region("Injector", INLET, LIP),
        Region("Recess", LIP, FACEPLATE),
        Region("Near field", FACEPLATE, NEAR_FIELD_END),
        Region("Chamber", NEAR_FIELD_END, OUTLET),
    ),
    isolines=(
        Isoline("Z", 0.2, "stoichiometric, Z = 0.2"),
        Isoline("Y_O2", 0.1, "Y_O2 = 0.1"),
        Isoline("Y_O2", 0.8, "Y_O2 = 0.8"),
    ),
)
